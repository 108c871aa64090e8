"""Marking submissions against a specification.

`specification` reads what is asked for, and `submission` what was handed in. `verdicts` judges one
by the other, and `missing_actions` guesses what an action was called instead. `pool` runs each
submission in a limited process that `worker` starts, and `sheets` writes the marks.
"""
