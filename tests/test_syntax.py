import ast
import gc

import pytest

from hardcase.syntax import parse_expression, parse_module

SOURCE = str([[number] for number in range(5000)])


@pytest.mark.parametrize("parse", [parse_module, parse_expression])
def test_a_collection_that_parses_does_not_break_a_parse(parse):
    def parse_too(phase, info):
        ast.parse("1")

    gc.callbacks.append(parse_too)
    before = gc.get_threshold()
    gc.set_threshold(100)
    try:
        tree = parse(SOURCE)
    finally:
        gc.set_threshold(*before)
        gc.callbacks.remove(parse_too)
    assert ast.unparse(tree) == SOURCE


def test_collection_goes_on_after_a_syntax_error():
    with pytest.raises(SyntaxError):
        parse_module("(")
    assert gc.isenabled()
