import click

from hardwon.cli import groups, output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.store.context import Context
from hardwon.store.search.semantic import embedding, models


@click.group(cls=groups.Group)
def command() -> None:
    """Set up search by meaning, which is optional.

    It finds records that say the same in other words, with a small model that runs on this machine. It needs hardwon to
    be installed as `hardwon[semantic]`.

    \b
    Example:
      hardwon semantic download
    """


@command.command()
@click.option("--force", is_flag=True, help="Fetch the files again even if they are there.")
@output.json_option
def download(force: bool, as_json: bool) -> None:
    """Download the model, and index what is stored.

    The model is the `semantic_model` of config.toml, and comes from the Hugging Face Hub. Nothing else in hardwon
    downloads it.

    \b
    Example:
      hardwon semantic download
    """
    ctx = open_context()
    if not models.is_local(ctx.settings):
        output.note(f"Downloading {ctx.settings.semantic_model} to {models.folder(ctx.settings)}")
        models.download(ctx.settings, force=force)
    _embed_all(ctx)
    _print_status(ctx, as_json)


@command.command()
@output.json_option
def index(as_json: bool) -> None:
    """Index everything now.

    A running server indexes new records by itself. This can be interrupted, and goes on from where it was. It drops the
    index of any earlier model.

    \b
    Example:
      hardwon semantic index
    """
    ctx = open_context()
    _embed_all(ctx)
    _print_status(ctx, as_json)


@command.command()
@output.json_option
def status(as_json: bool) -> None:
    """Show the model, and how much is indexed.

    \b
    Example:
      hardwon semantic status
    """
    _print_status(open_context(), as_json)


def _embed_all(ctx: Context) -> None:
    model = models.find(ctx.settings)
    before = embedding.status(ctx)
    if waiting := before.documents - before.embedded:
        output.note(f"Indexing {counted(waiting, 'record')}. If you stop this, the server does the rest.")
    with output.progress("Indexing", waiting) as advance:
        for done in embedding.embed(ctx, model):
            advance(done)
    embedding.drop_other_models(ctx, model)


def _print_status(ctx: Context, as_json: bool) -> None:
    found = embedding.status(ctx)
    if as_json:
        output.print_json(found._asdict())
        return
    output.fields(
        {
            "Model": found.model,
            "Folder": found.folder,
            "Search": "by words and meaning" if found.ready else f"by words alone. {found.problem}",
            "Indexed": f"{found.embedded:,} of {counted(found.documents, 'record')}",
        }
    )
