"""What has changed in the roster since the last run: names, groups, and who has left."""

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.claims import CANVAS
from forestcourse.grader.classroom.ledger import Ledger
from forestcourse.grader.classroom.roster import Person, Roster


def recall_names(roster: Roster, ledger: Ledger) -> None:
    """Canvas's IDs are for life. Any other may now be somebody else's, unless a login agrees."""
    for person in roster.people:
        before = ledger.people.get(person.id)
        if before and (roster.service == CANVAS or set(before["logins"]) & set(person.logins)):
            person.former_names = [name for name in before["names"] if name != person.name]


def recall_leavers(roster: Roster, ledger: Ledger) -> None:
    """A group keeps its work when the member who handed it in leaves the course."""
    enrolled = {person.id for person in roster.people}
    for id in ledger.people.keys() - enrolled:
        before = ledger.people[id]
        team = [person for person in roster.people if person.id in before["team"]]
        team = [one for one in team if ledger.people[one.id]["names"][0] in one.names]
        name, *former_names = before["names"]
        roster.leavers[Person(name, id, before["group"], former_names=former_names)] = team


def require_same_groups(roster: Roster, ledger: Ledger) -> None:
    """Groups formed for a later assignment must not share out the grades of this one."""
    before = {id: known["group"] for id, known in ledger.people.items() if known["group"]}
    people = [person for person in roster.people if person.id in before]
    for person in people if ledger.attempts else []:
        old_team = {other for other in people if before[other.id] == before[person.id]}
        new_team = set(roster.team(person)).intersection(people)
        if moved := [other for other in people if other in old_team ^ new_team]:
            change = "now" if moved[0] in new_team else "no longer"
            raise CourseError(
                f"Nothing was graded in {ledger.folder}, because the groups have changed: "
                f"{person.label} and {moved[0].label} are {change} together. If the work was done "
                "in the old groups, give this assignment the old list. If this is a correction, "
                f"add --only {ledger.settings['name']} --regroup."
            )


def remember_people(roster: Roster, ledger: Ledger) -> None:
    for person in roster.people:
        ledger.people[person.id] = {
            "names": person.names,
            "logins": person.logins,
            "group": person.group,
            "team": [member.id for member in roster.team(person)],
        }
