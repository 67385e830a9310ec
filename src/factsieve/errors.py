"""Errors whose message is one line meant for the user."""


class FactsieveError(Exception):
    """Something failed while running."""

    exit_code = 1


class ModelUnavailableError(FactsieveError):
    """A pretrained model could not be fetched or read."""


class UnavailableError(FactsieveError):
    """The database, or a cluster's models, cannot be used just now."""

    what = "database"


class BusyError(FactsieveError):
    """More was asked than the limits allow."""


class InputError(FactsieveError):
    """Bad usage, or input that cannot be read."""

    exit_code = 2


class NotFoundError(InputError):
    """What was named is not there."""


class ForbiddenError(InputError):
    """The account may not do this."""
