"""Errors whose message is one line meant for the user."""


class FactsieveError(Exception):
    """Something failed while running."""

    exit_code = 1


class ModelUnavailableError(FactsieveError):
    """A pretrained model could not be fetched or read."""


class InputError(FactsieveError):
    """Bad usage, or input that cannot be read."""

    exit_code = 2
