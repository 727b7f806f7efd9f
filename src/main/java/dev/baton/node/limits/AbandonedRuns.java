package dev.baton.node.limits;

import dev.baton.limits.PermitRule;
import dev.baton.model.RunRow;
import dev.baton.model.Scope;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.Grace;
import dev.baton.store.Store;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Counts the runs that nodes which are gone may still have going. A gone node's permits are void, and these count in their
 * place: a run with a grace is on record, and counts until the history shows its end or that grace is over.
 */
public final class AbandonedRuns {
    private final Store store;
    private final DbClock clock;

    private Map<Scope, Integer> counts = Map.of();
    /** A lock on a run's row keeps its end out of the history. */
    private Map<RunRow, Instant> graceEnds = Map.of();

    private List<Long> members = List.of();
    private long newest;
    private long countedAt;

    public AbandonedRuns(Store store, DbClock clock) {
        this.store = store;
        this.clock = clock;
    }

    /** The rule by which this node shares out permits, in a round with this view. */
    PermitRule rule(ClusterView view) {
        long latest = view.survey().cluster().incarnations();
        if (!members.equals(view.incarnations())
                || newest != latest
                || (!counts.isEmpty() && clock.passed(countedAt, Timings.BRISK))) {
            Map<Scope, Integer> fresh = new HashMap<>();
            List<RunRow> runs = store.runs().abandoned(view.incarnations(), latest, Integer.MAX_VALUE);
            Instant now = clock.now();
            Map<RunRow, Instant> before = graceEnds;
            graceEnds = new HashMap<>();
            for (RunRow run : runs) {
                Instant end = before.getOrDefault(run, now.plus(Grace.of(run.graceSeconds(), run.startedAt(), now)));
                graceEnds.put(run, end);
                if (end.isAfter(now)) {
                    fresh.merge(run.scope(), 1, Integer::sum);
                    fresh.merge(run.scope().wholeQueue(), 1, Integer::sum);
                }
            }
            counts = fresh;
            members = view.incarnations();
            newest = latest;
            countedAt = clock.nanos();
        }
        Set<Long> up = Set.copyOf(members);
        // A node that has joined since the survey is up too.
        return new PermitRule(
                view.self().incarnation(),
                node -> node > latest || up.contains(node),
                scope -> counts.getOrDefault(scope, 0));
    }
}
