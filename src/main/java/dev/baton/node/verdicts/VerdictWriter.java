package dev.baton.node.verdicts;

import static java.util.Objects.requireNonNull;

import dev.baton.model.Budget;
import dev.baton.model.Placement;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.node.ownership.Reviewer;
import dev.baton.node.ownership.TaskTaker;
import dev.baton.node.ownership.UnheldTaskReviewer;
import dev.baton.node.run.Dispatcher;
import dev.baton.node.run.JobRoom;
import dev.baton.node.run.Slots;
import dev.baton.node.verdicts.PayloadChecker.Verdict;
import dev.baton.node.write.ClaimKeeper;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.Reviews;
import dev.baton.protocol.TaskSpec;
import dev.baton.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Stores what the {@link PayloadChecker} has found. It makes a task invalid whose payload is refused, and revives an
 * invalid one whose payload is accepted. A one-off that is due is revived only when this node can start it soon. It is
 * taken in the same write, and kept, so that the node that refused it does not get it again.
 */
public record VerdictWriter(
        Budget budget,
        Store store,
        DbClock clock,
        ClaimKeeper claims,
        Dispatcher dispatcher,
        Slots slots,
        Reviewer reviewer,
        UnheldTaskReviewer unheld,
        TaskTaker taker,
        PayloadChecker checker) {

    public Duration step(ClusterView view) {
        Duration pace = Timings.IDLE;
        for (Map.Entry<String, Collection<Verdict>> line : checker.verdicts().entrySet()) {
            Map<Long, Verdict> chosen = choose(view, line.getKey(), line.getValue());
            pace = Timings.sooner(pace, Timings.BRISK);
            if (!chosen.isEmpty()) {
                Set<Verdict> done = store(view, chosen);
                // Those that must wait go to the back, so that a locked row holds up no other.
                line.getValue().removeIf(verdict -> verdict.equals(chosen.get(verdict.id())));
                chosen.values().stream()
                        .filter(verdict -> !done.contains(verdict))
                        .forEach(line.getValue()::add);
                pace = done.isEmpty() ? pace : Timings.SOON;
            }
        }
        return pace;
    }

    private Map<Long, Verdict> choose(ClusterView view, String handler, Collection<Verdict> verdicts) {
        String self = view.self().name();
        boolean inService = view.takes(self, new Placement(handler, null, self));
        JobRoom room = new JobRoom(dispatcher);
        Map<Long, Verdict> chosen = new HashMap<>();
        for (Verdict verdict : verdicts) {
            if (chosen.size() == budget.batch() || (verdict.refusal() == null && !inService)) {
                continue;
            }
            if (verdict.dueJob() == null || room.use(handler, verdict.dueJob())) {
                chosen.put(verdict.id(), verdict);
            }
        }
        return chosen;
    }

    /** Returns the verdicts that are stored or out of date. The others are tried again. */
    private Set<Verdict> store(ClusterView view, Map<Long, Verdict> verdicts) {
        // Read without locks first, so that a verdict that must wait costs no transaction.
        Set<Verdict> done = new HashSet<>(verdicts.values());
        List<Long> ids = new ArrayList<>();
        for (TaskRow row : store.tasks().read(verdicts.keySet())) {
            Verdict verdict = requireNonNull(verdicts.get(row.id()));
            if (verdict.isAbout(row.state()) && (verdict.refusal() == null || mayStore(view, verdict, row.state()))) {
                done.remove(verdict);
                if (mayStore(view, verdict, row.state())) {
                    ids.add(row.id());
                }
            }
        }
        if (!ids.isEmpty()) {
            taker.takeReviewed(view, batch -> write(view, batch, ids, verdicts, done));
            ids.stream()
                    .filter(id -> requireNonNull(verdicts.get(id)).refusal() == null)
                    .forEach(slots::keep);
        }
        return done;
    }

    /** A task is revived only once it has been released. One that a peer holds, or may be running, is not refused. */
    private boolean mayStore(ClusterView view, Verdict verdict, TaskState row) {
        if (verdict.refusal() == null) {
            return row.lease().holder() == null && row.lease().expiresAt() == null && !slots.has(row.id());
        }
        return view.holds(row)
                || (row.lease().holder() == null && row.activity().runningSince() == null);
    }

    /** Adds to the batch all but the revived one-offs, which it returns. */
    private List<Reviews.Reviewed> write(
            ClusterView view, WriteBatch batch, List<Long> ids, Map<Long, Verdict> verdicts, Set<Verdict> done) {
        List<TaskRow> accepted = new ArrayList<>();
        for (TaskRow row : claims.unclaimed(batch.lock(ids))) {
            Verdict verdict = requireNonNull(verdicts.get(row.id()));
            if (!verdict.isAbout(row.state()) || !mayStore(view, verdict, row.state())) {
                continue;
            }
            if (verdict.refusal() == null) {
                // Its calendar may have gone since the check.
                if (TaskSpec.ifValid(row.definition()) == null) {
                    done.add(verdict);
                } else {
                    accepted.add(row);
                }
                continue;
            }
            if (view.holds(row.state())) {
                slots.disarm(row.id());
            }
            Reviews.Reviewed invalid = Reviews.refuse(row, verdict.refusal(), clock.now());
            batch.change(row.state(), invalid.state());
            batch.event(invalid.event());
            done.add(verdict);
        }
        List<Reviews.Reviewed> revived = revive(view, accepted);
        revived.forEach(task -> done.add(requireNonNull(verdicts.get(task.row().id()))));
        Map<Boolean, List<Reviews.Reviewed>> standing = revived.stream()
                .collect(Collectors.partitioningBy(task -> task.state().review().bucket() != null));
        unheld.save(view, batch, requireNonNull(standing.get(true)));
        return requireNonNull(standing.get(false));
    }

    private List<Reviews.Reviewed> revive(ClusterView view, List<TaskRow> accepted) {
        // The review leaves an invalid row as it is, but reads its long payload.
        Map<TaskRow, TaskSpec> specs = new LinkedHashMap<>();
        reviewer.review(accepted)
                .forEach(task -> specs.put(task.row(), TaskSpec.of(task.row().definition())));
        List<Long> placeless = new ArrayList<>();
        specs.forEach((row, spec) -> {
            if (!Reviews.keptPlace(row.state(), spec)) {
                placeless.add(row.id());
            }
        });
        Map<Long, Instant> since =
                placeless.isEmpty() ? Map.of() : store.events().invalidSince(placeless);
        Instant now = clock.now();
        List<Reviews.Reviewed> revived = new ArrayList<>();
        specs.forEach((row, spec) ->
                revived.add(Reviews.revive(row, spec, view.self().name(), since.getOrDefault(row.id(), now), now)));
        return revived;
    }
}
