"""Workspaces to export."""

ODD = b"# Errors\r\n\r\nOur own caf\xe9 notes\r\n\r\n## [ERR-20260101-001] odd\r\n**Status**: pending\r\n\r\n# End"


def exported(user, name="all.zip", *options):
    user.run("export", user.home.parent / name, *options)
    return user.home.parent / name


def logs(user, *summaries):
    return [user.json("log", "insight", summary, "--scope", "global")["id"] for summary in summaries]
