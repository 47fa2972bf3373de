from tests.simulation.simulator import simulate

# With room for one task, a task in the checkout waited for a fix that waited for its place.
ONCE_STUCK = (1634, 3004)


def test_the_engine_keeps_its_promises_under_faults():
    endings = simulate([*range(1000), *ONCE_STUCK])

    assert endings.keys() == {
        *("completed", "completed_with_findings", "cancelled"),
        *("parallel", "goal", "review-waived", "reviewer-replaced", "tests-handed-over"),
        *("verdict-revised", "flakes-seen", "verified", "doubt at a gate", "doubt at the landing"),
        *("landed step repeated", "outside effect gated", "stated check in doubt"),
        "sandbox asked about",
    }
