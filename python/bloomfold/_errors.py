"""The package's own exception."""


class BloomfoldError(RuntimeError):
    """Bloomfold is not set up, or a stored filter or state could not be read or changed."""
