from icalendar import Event

event = Event()
event.add("summary", "Planning")
event.add("location", "Room 4")
event.add("categories", ["Work", "Meeting"])

for value in event.values():
    value.params["LANGUAGE"] = "en"

out = event.to_ical().decode()
assert "CATEGORIES;LANGUAGE=en:Work,Meeting" in out, out
