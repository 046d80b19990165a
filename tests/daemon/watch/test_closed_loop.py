from benchmarks.closed_loop import close_loop
from benchmarks.new_sector import scenario
from classifiers.records import Example
from daemon.demo.sample import USUAL_MIX, generate
from tests.daemon.support import Site


def test_two_replicas_learn_a_new_sector_with_no_operator(tmp_path, kafka, postgres_url):
    examples = [Example(a.id, a.title, a.body, a.labels, a.published_at) for a in generate(3600, mix=USUAL_MIX)]
    case = scenario(examples, "Mining", left_in=False, archived=600)
    # The sample's headlines share few words, so its surge is made denser, to leave no doubt in any order of arrival.
    extra = generate(200, seed=1, mix={"Mining": 1})
    case.surge.extend(Example(a.id, a.title, a.body, a.labels) for a in extra)
    run = close_loop(Site(tmp_path, postgres_url), kafka, case, "Mining")
    assert run.events and not run.early_events
    assert run.rebuilds == [("labels", "promoted")]
    assert min(run.served_by) > 0 and run.f1 > 0.6
