"""What a command needs before it can call an operation."""

import click

from hardwon.operations.session import local_context
from hardwon.store.context import Context
from hardwon.store.opening import load_settings


def open_context() -> Context:
    """The store and the current project, for a person. It closes when the command ends."""
    return click.get_current_context().with_resource(local_context(load_settings(), "user"))
