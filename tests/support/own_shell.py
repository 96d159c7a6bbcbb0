"""A shell from outside the package."""

import numpy as np


def twice(function, hard):
    return np.array(2 * function(hard))
