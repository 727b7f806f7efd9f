package dev.baton.sim;

import dev.baton.model.Definition;
import dev.baton.model.Event;
import dev.baton.model.Reason;
import dev.baton.model.UserColumn;
import dev.baton.protocol.PeriodClass;
import dev.baton.schedule.Schedule;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Checks, from when handlers began and ended, that no run waited for long while a node that may run it had an idle thread
 * all that time. There are three exemptions:
 *
 * <ol>
 *   <li>A task that has been handed over once must gain 2 s by its next move, then 8 s, and so on, and may wait that long
 *       and 2 s more. A join clears the count.
 *   <li>An unhealthy node's threads do not count.
 *   <li>Nor does one thread in twenty, rounded up, that a node may keep free for frequent tasks: if the run is of a less
 *       frequent task, or such a run of its own is waiting.
 * </ol>
 */
final class IdleThreadCheck {
    /** How often {@link #noteHealth} is called. A node's health changes at most every 30 s. */
    static final long HEALTH_LOOK = 10 * Timeline.SECOND;

    /** The half second that a first handover must gain, and a second for the two nodes to hear of each other. */
    private static final long LONG = 1500 * Timeline.MILLI;

    /** From a wait that its holder has not foreseen until that is timed: half a second, and the rounds of two nodes. */
    private static final long UNFORESEEN = 2 * Timeline.SECOND;

    private static final long LEAST_GAIN = 500 * Timeline.MILLI;
    private static final int GAIN_STEP = 4;

    /** The longest period for which threads are kept free. */
    private static final int FREQUENT = PeriodClass.of(new Schedule.After(Duration.ofSeconds(32)));

    private record Span(long from, long until) {}

    private record Look(String node, long number) {}

    private final World world;
    private final List<Long> joins;
    private final Set<Look> unhealthy = new HashSet<>();
    /** For each node, the times during which it had an idle thread: their ends, by their starts. */
    private final Map<Machine, NavigableMap<Long, Long>> idle = new HashMap<>();
    /** The same, leaving out the threads that it may keep free. */
    private final Map<Machine, NavigableMap<Long, Long>> idleBeyondKept = new HashMap<>();

    private final int mostFrequent;
    private List<Event> moves = List.of();

    IdleThreadCheck(World world, SteadyLoad load) {
        this.world = world;
        this.mostFrequent = load.groups().stream()
                .filter(group -> group.period() > 0)
                .mapToInt(group -> PeriodClass.of(new Schedule.After(Duration.ofMillis(group.period()))))
                .min()
                .orElse(Integer.MAX_VALUE);
        this.joins = load.joins().stream().map(at -> at * Timeline.MILLI).toList();
    }

    void noteHealth() {
        world.db.survey().nodes().stream()
                .filter(node -> !node.vitals().healthy())
                .forEach(node -> unhealthy.add(new Look(node.name(), world.time.now() / HEALTH_LOOK)));
    }

    void check(List<Event> allMoves) {
        moves = allMoves;
        List<SimRun> runs = world.checks.tasks.values().stream()
                .flatMap(task -> task.runs.stream())
                .filter(run -> run.kind != SimTask.Kind.SERVICE)
                .sorted(Comparator.comparingLong(run -> run.beganAt))
                .toList();
        for (int i = 0; i < world.machines.size(); i++) {
            Machine machine = world.machines.get(i);
            int threads = machine.config.threads();
            idle.put(machine, idleTimes(machine, threads, joins.get(i), runs));
            idleBeyondKept.put(machine, idleTimes(machine, threads - (threads + 19) / 20, joins.get(i), runs));
        }
        Map<Long, List<Long>> handovers = moves.stream()
                .filter(move -> move.reason() == Reason.WAITING)
                .collect(Collectors.groupingBy(
                        Event::taskId, Collectors.mapping(move -> Timeline.nanos(move.at()), Collectors.toList())));

        for (SimRun run : runs) {
            if (run.beganAt - run.dueAt > LONG) {
                world.count("steady: runs that waited long");
                long join = joins.stream()
                        .filter(at -> at <= run.dueAt)
                        .max(Long::compare)
                        .orElseThrow();
                List<Long> earlier = handovers.getOrDefault(run.task.id, List.of()).stream()
                        .filter(at -> at >= join && at <= run.beganAt)
                        .toList();
                // This run's own first handover earns it no more time, unless it may have led to a thread that is kept
                // free.
                boolean uncounted = !leavesThreads(run) && earlier.stream().anyMatch(at -> at >= run.dueAt);
                int before = earlier.size() - (uncounted ? 1 : 0);
                long allowed = before == 0 ? LONG : (long) (LEAST_GAIN * Math.pow(GAIN_STEP, before)) + UNFORESEEN;
                check(run, allowed + waitBeforeBalance(run), runs);
            }
        }
    }

    /** If balance moved the run while it waited, its new holder's time begins only then. */
    private long waitBeforeBalance(SimRun run) {
        return moves.stream()
                .filter(move -> move.taskId() == run.task.id && move.reason() == Reason.BALANCE)
                .mapToLong(move -> Timeline.nanos(move.at()))
                .filter(at -> at > run.dueAt && at <= run.beganAt)
                .map(at -> Math.min(LONG, at - run.dueAt))
                .sum();
    }

    private static NavigableMap<Long, Long> idleTimes(Machine machine, int threads, long joinedAt, List<SimRun> runs) {
        TreeMap<Long, Integer> changes = new TreeMap<>(Map.of(joinedAt, threads));
        for (SimRun run : runs) {
            if (run.jvm.machine == machine) {
                changes.merge(run.beganAt, -1, Integer::sum);
                changes.merge(run.endedAt, 1, Integer::sum);
            }
        }
        NavigableMap<Long, Long> times = new TreeMap<>();
        int free = 0;
        for (Map.Entry<Long, Integer> change : changes.entrySet()) {
            boolean wasIdle = free > 0;
            free += change.getValue();
            if (free > 0 && !wasIdle) {
                times.put(change.getKey(), Long.MAX_VALUE);
            } else if (free <= 0 && wasIdle) {
                times.put(times.lastKey(), change.getKey());
            }
        }
        return times;
    }

    private void check(SimRun run, long allowed, List<SimRun> all) {
        for (Machine machine : world.machines) {
            Span span = mayRun(machine, run.task.definition()) ? idleFor(allowed, run, machine, idle) : null;
            if (span != null && (leavesThreads(run) || keepsThreads(machine, span, allowed, all))) {
                span = idleFor(allowed, run, machine, idleBeyondKept);
            }
            if (span != null) {
                world.fail(
                        run.beganAt,
                        Check.NO_IDLE_THREAD,
                        run + " waited from " + Timeline.seconds(run.dueAt) + " to " + Timeline.seconds(run.beganAt)
                                + ", and " + machine.name + " had an idle thread from " + Timeline.seconds(span.from())
                                + " to " + Timeline.seconds(span.until()));
            }
        }
    }

    /** A part of the run's wait, longer than allowed, in which the node was idle and healthy; null if there is none. */
    private Span idleFor(long allowed, SimRun run, Machine machine, Map<Machine, NavigableMap<Long, Long>> times) {
        for (Map.Entry<Long, Long> time :
                times.get(machine).headMap(run.beganAt, false).descendingMap().entrySet()) {
            long from = Math.max(time.getKey(), run.dueAt);
            long until = Math.min(time.getValue(), run.beganAt);
            if (until <= run.dueAt) {
                break;
            }
            if (until - from > allowed && healthy(machine, from, until)) {
                return new Span(from, until);
            }
        }
        return null;
    }

    /** Whether less frequent runs of its own were waiting as the span began, or for all of it but the allowed time. */
    private boolean keepsThreads(Machine machine, Span span, long allowed, List<SimRun> all) {
        List<Span> waits = all.stream()
                .filter(own -> own.dueAt < span.until() && own.beganAt > span.from() && leavesThreads(own))
                .map(own -> new Span(waitingOn(machine, span.from(), own), own.beganAt))
                .filter(wait -> wait.from() < span.until())
                .sorted(Comparator.comparingLong(Span::from))
                .toList();
        long notKept = 0;
        long at = span.from();
        for (Span wait : waits) {
            if (wait.from() < span.from()) {
                return true;
            }
            notKept += Math.max(0, wait.from() - at);
            at = Math.max(at, wait.until());
        }
        return notKept + Math.max(0, span.until() - at) <= allowed;
    }

    /** Since when a run waited on a node, if it was there at some time or came later; else the end of time. */
    private long waitingOn(Machine machine, long time, SimRun run) {
        if (holderAt(Math.max(run.dueAt, time), run).equals(machine.name)) {
            return run.dueAt;
        }
        return run.jvm.machine != machine
                ? Long.MAX_VALUE
                : moves.stream()
                        .filter(move -> move.taskId() == run.task.id)
                        .mapToLong(move -> Timeline.nanos(move.at()))
                        .filter(at -> at <= run.beganAt)
                        .max()
                        .orElseThrow();
    }

    /** Where a run was waiting at a time. It may have been handed over before it began. */
    private String holderAt(long time, SimRun run) {
        return moves.stream()
                .filter(move -> move.taskId() == run.task.id
                        && Timeline.nanos(move.at()) > time
                        && Timeline.nanos(move.at()) <= run.beganAt)
                .map(Event::fromNode)
                .findFirst()
                .orElse(run.jvm.machine.name);
    }

    /** Whether the load has a task that is frequent, and more so than this run's. */
    private boolean leavesThreads(SimRun run) {
        Definition task = run.task.definition();
        return mostFrequent <= FREQUENT
                && mostFrequent < PeriodClass.of(Schedule.parse(task.schedule(), task.zone(), task.runAt()));
    }

    private boolean healthy(Machine machine, long from, long until) {
        boolean healthy = LongStream.rangeClosed(from / HEALTH_LOOK, until / HEALTH_LOOK + 1)
                .noneMatch(look -> unhealthy.contains(new Look(machine.name, look)));
        if (!healthy) {
            world.count("exempt: idle thread of an unhealthy node");
        }
        return healthy;
    }

    private static boolean mayRun(Machine machine, Definition task) {
        Object tag = task.get(UserColumn.TAG);
        Object pin = task.get(UserColumn.PIN);
        return (tag == null || machine.config.tags().contains(tag)) && (pin == null || pin.equals(machine.name));
    }
}
