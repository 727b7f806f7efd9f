package dev.baton.node.run;

import static java.util.Objects.requireNonNull;

import dev.baton.limits.Limits;
import dev.baton.limits.Rate;
import dev.baton.limits.ScopeLimit;
import dev.baton.limits.StartTimes;
import dev.baton.model.Scope;
import dev.baton.protocol.TaskSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the due slots that a limit does not let start. A slot goes through the {@link Gate} of its key, then through
 * that of its queue, and only then waits for a thread. There is a gate only for a limited scope that has work on this
 * node. Use it only under the {@link Dispatcher}'s lock.
 */
final class Gates {
    /** A waiting slot's gates, and how many of them it has passed. */
    private static final class Way {
        final List<Gate> gates;

        /** Whether it only waits for the jobs ahead of it in its queue, and has its key's gate still to come. */
        final boolean early;

        int passed;

        Way(List<Gate> gates, boolean early) {
            this.gates = gates;
            this.early = early;
        }
    }

    /** A run's gates, and the start time that it has used up. */
    private record Passed(List<Gate> gates, StartTimes.@Nullable Start start) {}

    private record Timer(Instant at, Gate gate) {}

    private final Function<TaskSpec, WaitingLine> lines;
    private final Consumer<Slot> through;
    private final Map<Scope, Gate> byScope = new LinkedHashMap<>();
    private final Map<Slot, Way> ways = new LinkedHashMap<>();
    private final Map<Execution, Passed> runs = new HashMap<>();

    /** The gates that may be able to let a slot through. */
    private final Set<Gate> touched = new LinkedHashSet<>();

    /** For each gate that waits for a start time, at most one. */
    private final PriorityQueue<Timer> timers = new PriorityQueue<>(Comparator.comparing(Timer::at));

    private final Map<Gate, Timer> timerOf = new HashMap<>();
    private Limits limits = Limits.NONE;
    private boolean lacking;

    /** {@code through} is given each slot that has passed all its gates. */
    Gates(Function<TaskSpec, WaitingLine> lines, Consumer<Slot> through) {
        this.lines = lines;
        this.through = through;
    }

    Limits limits() {
        return limits;
    }

    Collection<Gate> all() {
        return byScope.values();
    }

    @Nullable
    Gate get(Scope scope) {
        return byScope.get(scope);
    }

    /** Goes by other limits, under which the runs that are going count too. Take the waiting slots out first. */
    void obey(Limits other, Collection<Execution> running) {
        limits = other;
        for (Gate gate : byScope.values()) {
            gate.running.clear();
            gate.obey(limits.of(gate.scope), rates(gate.scope));
        }
        for (Execution run : running) {
            List<Gate> gates =
                    run.service() ? List.of() : of(run.started().task().spec());
            gates.forEach(gate -> gate.running.add(run));
            Passed before = runs.get(run);
            runs.put(run, new Passed(gates, before == null ? null : before.start()));
        }
    }

    /** A start needs one time that suits both its key and its queue. So if any key has a rate, keys hold the times. */
    private List<Rate> rates(Scope scope) {
        if (limits.ratesKeys(scope.queue()) != (scope.key() != null)) {
            return List.of();
        }
        return Stream.of(scope, scope.wholeQueue())
                .distinct()
                .map(each -> limits.of(each).rate())
                .filter(Objects::nonNull)
                .toList();
    }

    private List<Gate> of(TaskSpec spec) {
        Scope key = spec.scope();
        if (!limits.covers(key.queue())) {
            return List.of();
        }
        List<Gate> gates = new ArrayList<>(2);
        for (Scope scope : List.of(key, key.wholeQueue())) {
            ScopeLimit limit = limits.of(scope);
            if (spec.service()
                    ? limit.paused()
                    : limit.restricts() || !rates(scope).isEmpty()) {
                gates.add(gate(scope, lines.apply(spec)));
            }
        }
        if (gates.size() == 2) {
            gates.get(1).keys.add(gates.get(0));
        }
        return gates;
    }

    private Gate gate(Scope scope, WaitingLine line) {
        Gate gate = byScope.computeIfAbsent(scope, first -> new Gate(scope, line));
        gate.line = line;
        gate.obey(limits.of(scope), rates(scope));
        return gate;
    }

    /** Forgets a gate that has no work, and nothing in its row. */
    void drop(Gate gate) {
        byScope.remove(gate.scope);
        Gate queue = byScope.get(gate.scope.wholeQueue());
        if (queue != null) {
            queue.keys.remove(gate);
        }
    }

    /** Whether a key's gate will need this one: for a slot that waits there, or for start times. */
    static boolean awaited(Gate gate) {
        return gate.keys.stream().anyMatch(key -> key.waiting() > 0 || key.timed());
    }

    /** Takes in a slot that has come due. Returns false if no limit applies to it. */
    boolean hold(Slot slot, Instant now) {
        List<Gate> gates = of(slot.spec);
        // A job that is not first in its queue must not take its key's permit or start time from the one that is.
        boolean early = gates.size() == 2 && gates.get(1).isBehind(slot, now);
        gates = early ? gates.subList(1, 2) : gates;
        if (!gates.isEmpty()) {
            ways.put(slot, new Way(gates, early));
            gates.get(0).park(slot);
            touched.add(gates.get(0));
        }
        return !gates.isEmpty();
    }

    /** Does nothing if the slot is at no gate, and has passed none. */
    void remove(Slot slot) {
        Way way = ways.isEmpty() ? null : ways.remove(slot);
        for (int i = 0; way != null && i <= way.passed && i < way.gates.size(); i++) {
            way.gates.get(i).remove(slot, i < way.passed);
            touched.add(way.gates.get(i));
        }
    }

    void touch(Gate gate) {
        touched.add(gate);
    }

    /** Lets through every slot that may go on. */
    void open(Instant now) {
        while (!timers.isEmpty() && !timers.element().at().isAfter(now)) {
            Gate gate = timers.remove().gate();
            timerOf.remove(gate);
            touched.add(gate);
        }
        while (!touched.isEmpty()) {
            Gate gate = touched.iterator().next();
            touched.remove(gate);
            for (Slot slot = gate.letThrough(now); slot != null; slot = gate.letThrough(now)) {
                moveOn(slot, now);
            }
            setTimer(gate, gate.opensAt(now));
        }
    }

    private void moveOn(Slot slot, Instant now) {
        Way way = requireNonNull(ways.get(slot));
        Gate next = ++way.passed == way.gates.size() ? null : way.gates.get(way.passed);
        if (next != null) {
            next.park(slot);
            touched.add(next);
            lacking |= next.timed() && next.startsLeft(now) < next.waiting() && !next.shut(now);
        }
        if (way.early || (next != null && next.isBehind(slot, now))) {
            remove(slot);
            hold(slot, now);
            lacking = true;
        } else if (next == null) {
            through.accept(slot);
        }
    }

    /** Whether, since the last call, a slot has gone on to a gate that may lack a permit or a start time for it. */
    boolean takeLacking() {
        boolean some = lacking;
        lacking = false;
        return some;
    }

    private void setTimer(Gate gate, @Nullable Instant at) {
        Timer before = timerOf.get(gate);
        if (at != null && (before == null || at.isBefore(before.at()))) {
            if (before != null) {
                timers.remove(before);
            }
            Timer timer = new Timer(at, gate);
            timers.add(timer);
            timerOf.put(gate, timer);
        }
    }

    /** When a start time next lets a slot through. */
    @Nullable
    Instant nextTimer() {
        return timers.isEmpty() ? null : timers.element().at();
    }

    /** For a slot that has passed its gates, as it is about to get a thread. */
    boolean mayStart(Slot slot, Instant now) {
        Way way = ways.isEmpty() ? null : ways.get(slot);
        return way == null || way.gates.stream().allMatch(gate -> gate.mayStart(slot, now));
    }

    void started(Execution run, Instant now) {
        List<Gate> gates = run.service() ? List.of() : of(run.started().task().spec());
        StartTimes.Start start = null;
        for (Gate gate : gates) {
            StartTimes.Start own = gate.started(run, now);
            start = own == null ? start : own;
        }
        if (!gates.isEmpty()) {
            runs.put(run, new Passed(gates, start));
        }
    }

    /** Whether a run that has its thread may go on into its handler.  */
    boolean mayBegin(Execution run, Instant now) {
        Passed passed = runs.isEmpty() ? null : runs.get(run);
        return passed == null || passed.gates().stream().allMatch(gate -> gate.mayBegin(passed.start(), now));
    }

    /** Returns whether the work loop should do a round. */
    boolean ended(Execution run, int threads) {
        Passed passed = runs.isEmpty() ? null : runs.remove(run);
        boolean round = false;
        for (Gate gate : passed == null ? List.<Gate>of() : passed.gates()) {
            gate.running.remove(run);
            touched.add(gate);
            round |= gate.wantsRound(threads);
        }
        return round;
    }

    /** Whether other jobs may be waiting for this task's result to be stored. */
    boolean ordered(TaskSpec spec) {
        Scope key = spec.scope();
        return spec.oneOff()
                && limits.covers(key.queue())
                && (limits.of(key).ordered() || limits.of(key.wholeQueue()).ordered());
    }

    /** A one-off's result has been committed. Returns whether the work loop should do a round, to take the next jobs. */
    boolean stored(long id, Scope key, boolean deleted) {
        boolean round = false;
        for (Scope scope : byScope.isEmpty() ? List.<Scope>of() : List.of(key, key.wholeQueue())) {
            Gate gate = byScope.get(scope);
            if (gate != null && gate.limit().ordered()) {
                gate.order().ended(id, deleted);
                touched.add(gate);
                round |= !deleted || gate.waiting() == 0;
            }
        }
        return round;
    }

    /** Whether it is the next job at its gate, and would lose its turn to another node or a recurring task if it were given back. */
    boolean keeps(Slot slot) {
        Way way = ways.get(slot);
        Gate gate = way == null || way.passed == way.gates.size() ? null : way.gates.get(way.passed);
        return way != null
                && gate != null
                && gate.parked.firstJob() == slot
                && !limits.paused(slot.spec.scope())
                && (gate.permits.waits
                        || (way.gates.stream().anyMatch(Gate::hasRecurring) && !gate.stalledForThreads()));
    }

    /** Whether it waits for what may never come: the end of a pause, or of the jobs ahead of it. */
    boolean bars(Slot slot, Instant now) {
        Way way = ways.get(slot);
        return way != null
                && way.gates.stream()
                        .anyMatch(gate ->
                                gate.limit().paused() || gate.limit().concurrency() == 0 || gate.isBehind(slot, now));
    }

    /** Whether one of the slot's gates has start times to come. */
    boolean hasStartTimes(Slot slot, Instant now) {
        Way way = ways.get(slot);
        return way != null && way.gates.stream().anyMatch(gate -> gate.startsLeft(now) > 0);
    }

    /** By line, the jobs that wait at gates which have a permit and a start time for their next. */
    Map<WaitingLine, List<Slot>> jobsAboutToPass() {
        Map<WaitingLine, List<Slot>> jobs = new HashMap<>();
        ways.forEach((slot, way) -> {
            if (slot.spec.oneOff()
                    && way.passed < way.gates.size()
                    && way.gates.get(way.passed).moving()) {
                jobs.computeIfAbsent(lines.apply(slot.spec), line -> new ArrayList<>())
                        .add(slot);
            }
        });
        return jobs;
    }

    /** For each one-off of a handler that waits at a gate, that gate's scope. */
    List<Scope> holdingJobsOf(String handler) {
        List<Scope> scopes = new ArrayList<>();
        ways.forEach((slot, way) -> {
            if (slot.spec.oneOff() && slot.handler().equals(handler) && way.passed < way.gates.size()) {
                scopes.add(way.gates.get(way.passed).scope);
            }
        });
        return scopes;
    }

    /** The slots that wait at a gate or have passed one. */
    List<Slot> slots() {
        return List.copyOf(ways.keySet());
    }
}
