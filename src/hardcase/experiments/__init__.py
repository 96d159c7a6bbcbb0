"""The papers' tables and figures: from a file in `conf/experiment/` to its runs, replays and output."""
