package dev.baton.node.ownership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.ClusterView;
import dev.baton.store.mysql.LoopSession;
import dev.baton.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplacementGuardTest {
    @Test
    void aNewTaskWaitsForTheRunOfADeletedTaskButNotForThatOfAMemberWithItsName() {
        try (TestDatabase db = TestDatabase.migrated();
                LoopSession store = new LoopSession(db.dataSource())) {
            db.update("""
                    INSERT INTO baton_nodes (name, number, incarnation, state, capacity, threads, handlers, tags, joined_at, heartbeat_at, lease_millis, synced_at)
                    VALUES ('a', 1, 1, 'live', 1, 1, 'noop', '', UTC_TIMESTAMP(), UTC_TIMESTAMP(), 6000, UTC_TIMESTAMP())""");
            db.update("""
                    INSERT INTO baton_tasks (id, name, shard, handler, schedule, reason, marked_at) VALUES
                      (1, 'x', 3, 'noop', '@daily', 'replaced', '2020-01-01'), (2, 'y', 0, 'noop', '@daily', 'replaced', '2020-01-01')""");
            db.update("""
                    INSERT INTO baton_runs (task_id, task_name, flow, node, epoch, attempt, scheduled_at, started_at, outcome) VALUES
                      (8, 'x', NULL, 'a', 1, 1, NOW(), NOW(), 'running'), (9, 'y', 'f', 'a', 1, 1, NOW(), NOW(), 'running')""");
            ClusterView view = ClusterView.of(store.cluster().survey(0));
            assertThat(new ReplacementGuard(store)
                            .stillReserved(view, store.tasks().read(List.of(1L, 2L))))
                    .containsExactly(1L);
        }
    }
}
