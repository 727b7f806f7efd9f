package dev.baton.node.ownership;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.model.Reason;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.protocol.ClusterView;
import dev.baton.store.Store;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps a standing task that took the name of a deleted one from running beside that one's last run, whatever their shards. The new row is
 * reserved until every node has polled since the delete, and the history shows no such run going.
 */
record ReplacementGuard(Store store) {
    /**
     * Those of the names that an earlier task has had. A member's counts too, which only costs a moment's reservation: to leave
     * members out, it would have to read every run of the name.
     */
    Set<String> used(Set<String> names) {
        Set<String> used = new HashSet<>(store.events().known(names));
        used.addAll(store.runs().known(names));
        return used;
    }

    /** Those of the rows that are reserved as replacements, and must stay so for now. */
    Set<Long> stillReserved(ClusterView view, List<TaskRow> rows) {
        List<TaskRow> successors = rows.stream()
                .filter(row -> row.state().lease().incarnation() == 0
                        && row.state().mark().reason() == Reason.REPLACED
                        && row.definition().name() != null)
                .toList();
        if (successors.isEmpty()) {
            return Set.of();
        }
        Instant synced = view.nodes().stream()
                .map(node -> node.vitals().syncedAt())
                .min(Comparator.naturalOrder())
                .orElseThrow();
        List<RunRow> running = store.runs()
                .running(successors.stream()
                        .map(row -> requireNonNull(row.definition().name()))
                        .collect(Collectors.toSet()));
        Set<Long> existing =
                store.tasks().read(running.stream().map(RunRow::taskId).collect(Collectors.toSet())).stream()
                        .map(TaskRow::id)
                        .collect(Collectors.toSet());
        Set<String> busy = running.stream()
                .filter(run -> run.flow() == null && !existing.contains(run.taskId()))
                .map(run -> requireNonNull(run.taskName()))
                .collect(Collectors.toSet());
        return successors.stream()
                .filter(row ->
                        !synced.isAfter(requireNonNullElse(row.state().mark().at(), Instant.EPOCH)
                                        .plus(Timings.CLOCK_SLACK))
                                || busy.contains(row.definition().name()))
                .map(TaskRow::id)
                .collect(Collectors.toSet());
    }
}
