"""glog and klog: `E0102 15:04:05.000001  42 server.go:17] message`."""

from self_improve.logs.reading.layout import reader
from self_improve.logs.reading.times import CLOCK

READERS = (
    reader(
        rf"(?P<level>[IWEF])(?P<day>\d{{4}}|\d{{8}}) {CLOCK} {{1,8}}\w{{1,20}} ",
        r"(?P<module>[^\s:]{1,150}):\d{1,6}\]",
    ),
)
