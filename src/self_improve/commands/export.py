import os
from pathlib import Path

import click

from self_improve.commands.here import Here
from self_improve.commands.output import count, path, say
from self_improve.exchange import bundle, packing
from self_improve.store import files
from self_improve.store.problem import Refused


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--format", "form", type=click.Choice(["zip", "json"]), help="[default: zip, or json for a FILE.json]")
@click.option("--redact", is_flag=True, help="Mask what looks like a secret, for an export that others will read.")
@click.pass_obj
def export(here: Here, file: Path | None, form: str | None, redact: bool) -> None:
    """Write the entries and notes of this project and of the global workspace to one file, for `import`.

    With no FILE, JSON goes to standard output, and `--format zip` to self-improve-DATE.zip.
    """
    file = None if str(file) == "-" else file or (Path(f"self-improve-{here.today}.zip") if form == "zip" else None)
    form = form or ("zip" if file and file.suffix.lower() != ".json" else "json")
    packed, remarks = packing.pack(here.existing(), here.today, redact)
    content = bundle.as_zip(packed) if form == "zip" else bundle.as_json(packed)
    for remark in remarks:
        say(remark, err=True)
    if not file:
        click.echo(content, nl=False)
        return
    _check_replaceable(file)
    files.write(file, content)
    entries = count(len(packed.manifest["entries"]), "entry", "entries")
    say(f"Exported {entries} in {count(len(packed.files), 'file')} to {path(file)}.")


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
