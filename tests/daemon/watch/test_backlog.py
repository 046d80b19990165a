from daemon.watch.backlog import Backlog
from monitoring.metrics import Metrics


def looks(on_kafka, *turns):
    """Each turn is five seconds, with its stories and its lag."""
    metrics, now, found = Metrics(), [0], []
    backlog = Backlog(metrics, on_kafka, lambda: now[0])
    for stories, lag in turns:
        now[0] += 5
        if lag is not None:
            metrics.lag.labels("news", 0).set(lag)
        found.append(backlog.look(stories))
    return found


def test_replica_is_behind_until_it_knows_that_its_lag_is_small():
    assert looks(True, (0, None), (100, 50_000), (2500, 10), (50_000, 0), (0, 0)) == [True, True, False, True, False]


def test_file_is_a_backlog_and_a_slow_pipe_is_not():
    assert looks(False, (5000, None), (20, None)) == [True, False]
