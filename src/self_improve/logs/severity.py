"""How much a pattern matters."""

SEVERITIES = CRITICAL, HIGH, MEDIUM, LOW = "critical", "high", "medium", "low"


def of(count: int, lines: int) -> str:
    share = count / max(lines, 1)
    if (count >= 10 and share >= 0.05) or (count >= 5 and share >= 0.2):
        return CRITICAL
    return HIGH if count >= 100 or (count >= 3 and share >= 0.01) else MEDIUM if count >= 2 else LOW
