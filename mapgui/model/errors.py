"""The one exception that bad input raises."""


class ModelError(ValueError):
    """Input that cannot be used. The message names the field, the rule and the value.

    `field` is a path into the document, such as "unknowns/0/prior/0/args/sd", by which an editor marks its field.
    """

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field
