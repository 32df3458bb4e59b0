"""Firing when a program posts an event."""

from pydantic import Field

from runtime.triggers.declarations import Trigger, scope_name


class CustomEventsTrigger(Trigger):
    """Runs pipelines when a program posts an event over HTTP."""

    label = "Custom event"
    gives = (
        "@triggerBody().event.eventType",
        "@triggerBody().event.subject",
        "@triggerBody().event.data",
        "@trigger().startTime",
    )

    scope: str = Field(
        min_length=1,
        title="Topic",
        description="A name, or the resource ID of an Event Grid topic, which Azure needs. "
        "Events are posted to /api/events/NAME/.",
    )
    events: list[str] = Field(min_length=1, title="Event types", description="Any of them, in any case.")
    subject_begins_with: str = Field(default="", title="Subject begins with")
    subject_ends_with: str = Field(default="", title="Subject ends with")

    @property
    def topic(self) -> str:
        return scope_name(self.scope)

    def matches(self, event_type: str, subject: str) -> bool:
        """Case does not count, as in Event Grid."""
        return (
            event_type.lower() in map(str.lower, self.events)
            and subject.lower().startswith(self.subject_begins_with.lower())
            and subject.lower().endswith(self.subject_ends_with.lower())
        )

    def summary(self) -> str:
        return f"When {' or '.join(self.events)} is posted to {self.topic}"
