"""Entries as people and the older scripts write them."""

TODAY = ("--today", "2026-06-01")


def entry(name, content="Pin the provider", status="resolved", **fields):
    values = {"Status": status, "Context": "An upgrade", "Content": content, "Action": "Pinned it"}
    values |= {"Source": "observed", "Scope": "global", "Verified": "2026-05-30"} | fields
    return f"\n### {name}\n" + "".join(f"**{key}**: {value}\n" for key, value in values.items() if value)


CLEAN = """## [ERR-20260115-A3F] build

**Status**: pending

### Summary
构建 needs Node 20

### Suggested Fix
Run nvm use

---

## [ERR-20260116-001] deploy
**Status**: resolved
"""
