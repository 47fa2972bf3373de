from tests.simulation.simulator import simulate


def test_the_engine_keeps_its_promises_under_faults():
    endings = simulate(range(1000))

    assert endings.keys() == {
        *("completed", "completed_with_findings", "cancelled"),
        *("parallel", "goal", "review-waived", "reviewer-replaced", "tests-handed-over"),
        *("verdict-revised", "flakes-seen", "verified", "doubt at a gate", "doubt at the landing"),
        *("landed step repeated", "outside effect gated", "stated check in doubt"),
    }
