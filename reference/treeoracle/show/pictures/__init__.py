"""Pictures on matplotlib axes. Nothing imports these modules until a picture is wanted."""
