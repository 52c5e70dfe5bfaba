import os
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.exchange import bundle, export_contents, instinct_file
from self_improve.store.disk import files
from self_improve.store.problem import Refused
from self_improve.text.language.plurals import count


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--format", "form", type=click.Choice(["zip", "json"]), help="[default: zip, or json for a FILE.json]")
@click.option("--redact", is_flag=True, help="Mask what looks like a secret, for an export that others will read.")
@click.option("--instincts", is_flag=True, help="Only the lessons that hold, each as trigger, action and confidence.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.pass_obj
def export(here: Here, file: Path | None, form: str | None, redact: bool, instincts: bool, as_json: bool) -> None:
    """Write the entries and notes of this project and of the global workspace to one file, for `import`.

    With no FILE, JSON goes to standard output, and `--format zip` to self-improve-DATE.zip. With --instincts, FILE is
    a .yaml or .md in ECC's form, which is also what goes to standard output, or a .json.
    """
    if as_json and form == "zip":
        raise click.UsageError("--json and --format zip contradict each other. Leave one out.")
    form = "json" if as_json else form
    if instincts:
        _instincts(here, None if str(file) == "-" else file, form)
        return
    file = None if str(file) == "-" else file or (Path(f"self-improve-{here.today}.zip") if form == "zip" else None)
    form = form or ("zip" if file and file.suffix.lower() != ".json" else "json")
    packed, remarks = export_contents.pack(here.existing(), here.today, redact)
    content = bundle.as_zip(packed) if form == "zip" else bundle.as_json(packed)
    for remark in remarks:
        say(remark, err=True)
    if not file:
        click.echo(content, nl=False)
        return
    _check_replaceable(file)
    files.write(file, content, private=True)  # It has the notes, which only their owner may read.
    entries = count(len(packed.manifest["entries"]), "entry", "entries")
    say(f"Exported {entries} in {count(len(packed.files), 'file')} to {path(file)}.")


def _instincts(here: Here, file: Path | None, form: str | None) -> None:
    suffix = file.suffix.lower() if file else ""
    is_json = form == "json" or suffix == ".json"
    if form == "zip" or (file and not is_json and suffix not in instinct_file.SUFFIXES):
        raise click.UsageError("Instincts go to a FILE that ends in .yaml, .yml, .md or .json. Choose one of those.")
    found = instinct_file.gather(here.existing(), here.today)
    content = instinct_file.as_json(found) if is_json else instinct_file.as_text(found)
    if not file:
        click.echo(content, nl=False)
        return
    if not (file.is_file() and file.read_bytes().startswith(instinct_file.HEADER.encode())):
        _check_replaceable(file)
    files.write(file, content)
    say(f"Exported {count(len(found), 'instinct')} to {path(file)}.")


def _check_replaceable(file: Path) -> None:
    """An earlier export may go, so that a nightly backup works. A slip such as `export ERRORS.md` must cost nothing."""
    if not os.path.exists(file):
        return
    refusal = Refused(f"{file} is there already, and is not an export that can be replaced. Choose another name.")
    if not file.is_file():
        raise refusal
    try:
        if file.stat().st_size:
            bundle.load(file)
    except Refused:
        raise refusal from None
