"""`pipeyard trial-alert`."""

from designer.cli.output import RefusalError, note, say
from designer.operations import channels, notices


def send_trial() -> bool:
    """True if every channel took it."""
    if not (configured := channels.configured()):
        raise RefusalError("Alerts have nowhere to go. Set PIPEYARD_ALERT_WEBHOOK or PIPEYARD_ALERT_EMAIL.")
    is_sent = True
    for name, send in configured.items():
        try:
            send(notices.trial())
        except channels.DeliveryError as error:
            note(f"The {name} alert failed: {error}")
            is_sent = False
        else:
            say(f"The {name} alert was sent.")
    return is_sent
