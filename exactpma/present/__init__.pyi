from . import (
    canvas as canvas,
    charts as charts,
    html as html,
    latex as latex,
    networks as networks,
    verdicts as verdicts,
)
