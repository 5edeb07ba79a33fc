"""What `?` says of the results that appear in more than one place. A line that starts "term:" defines that term."""

from pinf_tui.lifetime.result import LEAST_FALL

ANSWERS = f"""\
Ageing: whether a participant gains fewer links as it gets older, in real time. "Yes" takes a sure fall of \
{LEAST_FALL}-fold or more, in both views of the lifetime. "Burst" is a fall only after a first rush. "Unknown" \
means that the log cannot tell age from calendar time.
Pace: the links that a newcomer gains in a unit of time, when young and when old. A newcomer is a participant whose \
arrival lies inside the log.
Stay: the age at which half of the newcomers had made their last edge.
Curve H: whether other participants would give the same curve H. That is about sampling only: a stable, falling H \
is no sign of ageing."""

LIFETIME = """\
The lifetime is what a newcomer gains at each age, in real time. Ageing is shown only where both views fall.
as they get older: the rate, following the same participants. Growth and shocks can fool it.
young vs old at once: the same-time view. Later arrivals that are weaker or stronger can fool it.
95% band: how sure the rate is.
observed, reached: how many participants arrived early enough to reach that age."""

CURVE_H = """\
H says when in its life a participant gains influence. Age 0 is the snapshot of its first edge, and H sums to 1: \
0.05 at age 10 means that 5% of a typical participant's gain comes then. It is drawn smoothed over neighbouring \
ages, and the cursor reads out exact values.
snapshot: one slice of the log. By default there are 400, of equally many edges.
paper: the paper's curve, which a few early hubs often decide.
pooled: gives every edge one vote, and is usually steadier.
90% band: where the curve lies for 90% of random halves of the participants."""
