"""Pure maths on arrays. Modules import scipy and scikit-learn only where one role does not need them."""
