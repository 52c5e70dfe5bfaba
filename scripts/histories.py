"""Reads the histories: a folder with one `.tar.xz` of Claude Code transcripts for each project."""

import tarfile


def transcripts(folder, projects=None):
    """Yields each one's project and bytes. With no `projects`, those of all."""
    archives = [folder / f"{name}.tar.xz" for name in projects] if projects else sorted(folder.glob("*.tar.xz"))
    if not archives:
        raise SystemExit(f"{folder} has no .tar.xz; name the folder corpora/histories")
    for path in archives:
        if not path.is_file():
            raise SystemExit(f"there is no {path}")
        with tarfile.open(path) as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    yield path.name.removesuffix(".tar.xz"), file.read()
