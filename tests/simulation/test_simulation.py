from tests.simulation.simulator import simulate

# With room for one task, a task in the checkout waited for a fix that waited for its place.
# A submitted task whose checks were blocked stayed so.
ONCE_STUCK = (2669, 1653)
# A rollback took the gate off a task with an outside effect.
ONCE_UNGATED = 5431
# One round of final checks answers two kinds of doubt on one task.
TWO_DOUBTS = 11264


def test_the_engine_keeps_its_promises_under_faults():
    endings = simulate([*range(600), *ONCE_STUCK, ONCE_UNGATED, TWO_DOUBTS])

    assert endings.keys() == {
        *("completed", "completed_with_findings", "cancelled"),
        *("parallel", "goal", "review-waived", "reviewer-replaced", "tests-handed-over"),
        *("verdict-revised", "flakes-seen", "verified", "doubt at a gate", "doubt at the landing"),
        "verdicts recorded",
        *("landed step repeated", "outside effect gated", "stated check in doubt"),
        *("sandbox asked about", "lane prepared", "checks at once", "checks take turns"),
        *("result held", "refusal held", "accepted from behind", "rebuilt without a bad one"),
        *("reply", "question passed over", "report asked for"),
        *("submitted", "handed back", "no developer"),
        *("comment to a fix", "comment to its task", "comment withdrawn", "comment returned"),
        *("doubt lifted", "commit included", "met others", "replayed", "conflict resolved"),
        *("pushed", "pushed again", "push withheld", "pull request chosen"),
        *("merged upstream", "pulled", "squashed", "ticks held back", "land during the checks"),
    }
