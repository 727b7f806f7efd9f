package dev.baton.node.flows;

import static java.util.Objects.requireNonNull;

import dev.baton.flow.Membership;
import dev.baton.flow.Needs;
import dev.baton.flow.NeedsJudge;
import dev.baton.flow.RunFlow;
import dev.baton.flow.Verdict;
import dev.baton.model.Definition;
import dev.baton.model.NeedsState;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.model.Review;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.model.WaitRow;
import dev.baton.protocol.Members;
import dev.baton.protocol.Reviews;
import dev.baton.protocol.TaskSpec;
import dev.baton.protocol.Wakes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of one locked task: a member starts, waits, leaves or fails, and a suspended run may be woken. */
final class Judgment {
    /**
     * While a flow has a result with one of these names, its members wait. Half pruned, a part of it would run again and the rest
     * would not. Half cancelled, it would start the members that handle failures.
     */
    private static final List<String> HOLDS = List.of(RunFlow.PRUNING, RunFlow.CANCEL);

    final Reviews.Reviewed task;
    final WaitList waits;
    /** Null unless it is a member with no lease. */
    private final @Nullable QualifiedName name;
    /** Null unless it is such a member, and its needs are still to be met. */
    final @Nullable TaskSpec unmet;

    /** Null once it is to be deleted. */
    @Nullable
    TaskState row;

    @Nullable
    ResultRow result;

    boolean starts;
    private Verdict.@Nullable Wait wait;

    Judgment(Reviews.Reviewed task, List<WaitRow> stored) {
        this.task = task;
        this.waits = new WaitList(task.row().id(), stored);
        this.row = task.state();
        Definition definition = task.row().definition();
        this.name =
                Members.isUnheld(task.row()) ? QualifiedName.ofMember(task.row().id(), definition) : null;
        this.unmet = name == null || !Members.isUnmet(task.state())
                ? null
                : task.spec() != null ? task.spec() : TaskSpec.ifValid(definition);
    }

    /** Adds the names whose results it will ask for. */
    void addNames(Set<QualifiedName> names) {
        if (name != null) {
            names.add(name);
            HOLDS.forEach(hold -> names.add(new QualifiedName(name.flow(), hold)));
            Needs needs = unmet == null
                    ? Needs.NONE
                    : requireNonNull(unmet.membership()).needs();
            for (String need : needs.names()) {
                names.add(new QualifiedName(name.flow(), need));
            }
        }
        for (WaitRow.Await await : waits.awaits()) {
            Needs.parse(await.need()).names().forEach(need -> names.add(new QualifiedName(await.flow(), need)));
        }
    }

    /** A member that is retried, or inserted again, has no longer failed or been skipped. */
    Stream<ResultRow> earlierEnds(StoredFacts facts) {
        if (name == null || !Members.startsAnew(task.state())) {
            return Stream.empty();
        }
        int shard = task.row().definition().shard();
        return Stream.concat(facts.resultsOf(name).stream(), facts.takenBack(name).stream())
                .filter(end -> end.shard() == shard && end.outcome() != ResultRow.Ending.SUCCEEDED);
    }

    void decide(StoredFacts facts, Instant now) {
        TaskState state = task.state();
        int shard = task.row().definition().shard();
        List<String> holds = name == null ? List.of() : holds(name.flow(), facts);
        if (unmet != null && !holds.isEmpty()) {
            carryOut(unmet, new Verdict.Wait(holds, true), now);
        } else if (name != null
                && facts.resultsOf(name).stream()
                        .anyMatch(end -> end.outcome() == ResultRow.Ending.SUCCEEDED && end.covers(shard))) {
            // The result is written again, for whoever watches this member as a part of a batch.
            end(null, ResultRow.Ending.SUCCEEDED, null);
        } else if (name != null && unmet != null) {
            Membership member = requireNonNull(unmet.membership());
            carryOut(unmet, NeedsJudge.judge(member.needs(), member.rule(), facts.of(name.flow(), name.name())), now);
        } else if (name != null
                && state.review().state() == Review.State.FAILED
                && state.needs().met() != 0) {
            // A node of release 0.1.0 has found its run lost, and has written no result.
            end(
                    state.with(NeedsState.NONE),
                    ResultRow.Ending.FAILED,
                    state.review().error());
        } else {
            waits.awaits().forEach(await -> judgeAwait(await, facts, now));
        }
    }

    private static List<String> holds(String flow, StoredFacts facts) {
        return HOLDS.stream()
                .filter(hold -> !facts.resultsOf(new QualifiedName(flow, hold)).isEmpty())
                .toList();
    }

    private void end(@Nullable TaskState after, ResultRow.Ending how, @Nullable String value) {
        row = after;
        result = ResultRow.ofMember(task.row(), how, value);
    }

    private void carryOut(TaskSpec spec, Verdict verdict, Instant now) {
        TaskState state = withoutAwaits(now);
        Instant since = Members.waitingSince(task, now);
        if (verdict instanceof Verdict.Skip skip) {
            end(null, ResultRow.Ending.SKIPPED, skip.why());
        } else if (!(verdict instanceof Verdict.Wait missing)) {
            row = Members.go(state, spec, state.needs().waitingSince() == null ? since : now, now);
            starts = true;
        } else if (Members.deadline(spec.definition(), since).isAfter(now)) {
            wait = missing;
        } else {
            TaskState failed = Members.timedOut(state, spec.definition(), missing);
            end(failed, ResultRow.Ending.FAILED, failed.review().error());
        }
    }

    /** A member whose needs were edited while its run was suspended goes on as soon as they are met, and then awaits again. */
    private TaskState withoutAwaits(Instant now) {
        TaskState state = task.state();
        for (WaitRow.Await await : waits.awaits()) {
            state = Wakes.wake(state, await.until(), now);
        }
        return state;
    }

    /** If so, {@link #keepWaiting} must follow. */
    boolean mustWait() {
        return wait != null;
    }

    /** {@code fault} says why it is invalid, if it is. */
    void keepWaiting(@Nullable String fault, StoredFacts facts, Instant now) {
        Verdict.Wait missing = requireNonNull(wait);
        Instant since = Members.waitingSince(task, now);
        row = fault == null
                ? Members.waiting(withoutAwaits(now), since)
                : Members.invalid(withoutAwaits(now), since, fault);
        boolean deleteEndsIt = deleteEnds(missing, requireNonNull(name).flow(), facts)
                || (fault != null && !fault.equals(CycleFinder.TOO_LARGE));
        waits.want(
                requireNonNull(name).flow(),
                missing.names(),
                null,
                nextCheck(deleteEndsIt, since, Members.deadline(task.row().definition(), since), now));
    }

    private static boolean deleteEnds(Verdict.Wait missing, String flow, StoredFacts facts) {
        return missing.onBatch()
                || missing.names().stream()
                        .anyMatch(need ->
                                !facts.takenBack(new QualifiedName(flow, need)).isEmpty());
    }

    /** A DELETE writes no result, so a wait that one can end is checked more often. */
    private static Instant nextCheck(boolean deleteEndsIt, Instant since, Instant deadline, Instant now) {
        Instant check = now.plus(deleteEndsIt ? Timings.checkAfter(Duration.between(since, now)) : Timings.WAIT_CHECK);
        return Collections.min(List.of(check, deadline)).truncatedTo(ChronoUnit.MICROS);
    }

    private void judgeAwait(WaitRow.Await await, StoredFacts facts, Instant now) {
        TaskState state = requireNonNull(row);
        if (!await.until().isAfter(now) || !Wakes.isSuspended(state, await.until())) {
            return;
        }
        Definition definition = task.row().definition();
        String asking = definition.member() ? QualifiedName.memberName(state.id(), definition.name()) : null;
        if (NeedsJudge.awaited(await.need(), facts.of(await.flow(), asking)) instanceof Verdict.Wait missing) {
            waits.want(
                    await.flow(),
                    missing.names(),
                    await,
                    nextCheck(deleteEnds(missing, await.flow(), facts), await.since(), await.until(), now));
        } else {
            row = Wakes.wake(state, await.until(), now);
        }
    }
}
