"""Android's logcat, in its threadtime, time and brief forms."""

from self_improve.logs.reading.layout import reader
from self_improve.logs.reading.times import CLOCK

_BRIEF = r"(?P<level>[VDIWEFA])/(?P<module>[^\s(]{1,80}) {0,20}\( {0,6}\d{1,8}\):"

READERS = (
    reader(
        rf"(?P<day>\d\d-\d\d) {CLOCK} {{1,6}}",
        r"\d{1,8} {1,6}\d{1,8} (?P<level>[VDIWEFA]) (?P<module>[^\s:]{0,80})[^:]{0,80}:",
        _BRIEF,
    ),
    reader(_BRIEF, ""),
)
