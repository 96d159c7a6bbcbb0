"""Makes one offspring."""

import ast
import random

from hardcase.llm.backbone import Request


def breed(request: Request) -> tuple[str, str]:
    rng = random.Random(request.seed)
    tree = ast.parse((*request.parents, request.starter or request.signature)[0])
    sums = [node for node in ast.walk(tree) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)]
    if not sums:
        return "Change nothing.", ast.unparse(tree)
    node, weight = sums[0], round(rng.uniform(0.6, 1.6), 2)
    node.right = ast.BinOp(ast.Constant(weight), ast.Mult(), node.right)
    return f"Weight a term by {weight}.", ast.unparse(tree)
