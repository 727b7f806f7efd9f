package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Handler;
import dev.baton.Request;
import dev.baton.model.Budget;
import dev.baton.model.CommandRow;
import dev.baton.model.Definition;
import dev.baton.model.Event;
import dev.baton.model.RunRow;
import dev.baton.model.Survey;
import dev.baton.node.Environment;
import dev.baton.node.Node;
import dev.baton.node.base.Loop;
import dev.baton.node.base.NodeConfig;
import dev.baton.node.base.NodeObserver;
import dev.baton.node.run.Execution;
import dev.baton.node.run.HandlerRunner;
import dev.baton.protocol.FlowNotes;
import dev.baton.sim.memory.Draft;
import dev.baton.sim.memory.MemoryDatabase;
import dev.baton.sim.memory.MemoryUser;
import dev.baton.sim.memory.Wire;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Real nodes on default settings, in virtual time. Nothing happens to them but what the test does. */
final class CalmCluster {
    final Timeline time = new Timeline();
    final MemoryDatabase db = new MemoryDatabase(time::instant);
    final SplittableRandom random = new SplittableRandom(1);

    /** For the nodes that start from now on. */
    Budget budget = Budget.forHeap(256L << 20);

    double capacity = 2;
    int threads = 1000;
    Set<String> handlers = Set.of("job");
    /** Only its check of payloads is called. */
    Handler handler = run -> {};

    Map<String, Integer> limits = Map.of();

    /** From a task's id to the milliseconds that its next run takes. */
    LongUnaryOperator runMillis = task -> 1;

    /** Is told what each run is given. */
    Consumer<Definition> beforeRun = definition -> {};

    /** What a run has done that bears on flows, as it ends. */
    Function<RunRow, FlowNotes> notes = run -> FlowNotes.NONE;

    /** From a node's name to its next sample of pressure. It takes ten a second. */
    ToDoubleFunction<String> pressure = node -> 0.4;

    /** Is told of each statement before the server gets it. */
    Consumer<String> beforeStatement = what -> {};

    /** How long each statement of the work loop takes. With several nodes it must stay 0, as their waits would have to nest. */
    long roundTripMillis;

    long moves;

    /** The runs whose ends have been stored, in order. */
    final List<RunRow> ended = new ArrayList<>();
    /** How often the nodes have sent each kind of statement. */
    final Map<String, Long> statements = new TreeMap<>();

    /** How many rows each kind has returned or written. */
    final Map<String, Long> rows = new TreeMap<>();

    /** The loops that are in a step, the innermost first. */
    private final Deque<Loop> stepping = new ArrayDeque<>();

    private final Wire wire = new Wire() {
        @Override
        public <T> T send(Request request, Supplier<T> server) {
            statements.merge(request.what(), 1L, Long::sum);
            beforeStatement.accept(request.what());
            T reply = server.get();
            if (roundTripMillis > 0 && stepping.peek() == Loop.WORK) {
                time.runUntil(time.now() + roundTripMillis * Timeline.MILLI);
            }
            return reply;
        }

        @Override
        public void answered(Request request, Object reply, int count) {
            rows.merge(request.what(), (long) count, Long::sum);
        }

        @Override
        public boolean pause(Duration time) {
            return false;
        }

        @Override
        public boolean hangUp() {
            return true;
        }
    };

    private final Map<String, Member> members = new HashMap<>();

    CalmCluster(String... names) {
        db.onEvent(event -> moves += event.kind() == Event.Kind.MOVE ? 1 : 0);
        for (String name : names) {
            start(name);
        }
    }

    /** Returns once it has joined. */
    void start(String name) {
        Member member = new Member(name);
        members.put(name, member);
        await(() -> member.node.status().ready());
    }

    /** Returns at once, as sending SIGTERM does. */
    void terminate(String name) {
        members.get(name).node.stop();
    }

    /** Returns once it has exited. */
    void stop(String name) {
        terminate(name);
        await(members.get(name).node.ended()::isDone);
    }

    Node node(String name) {
        return members.get(name).node;
    }

    void kill(String name) {
        members.get(name).killed = true;
    }

    /** Its work loop takes no step for so long, as if a statement hung. Its heartbeat and its runs go on. */
    void stallWork(String name, int seconds) {
        members.get(name).stalledUntil = time.now() + seconds * Timeline.SECOND;
    }

    /** Returns once they are all held. */
    void insert(int count, String schedule) {
        insert(count, schedule, (draft, index) -> {});
    }

    void insert(int count, String schedule, ObjIntConsumer<Draft> change) {
        enqueue(count, (draft, i) -> {
            draft.schedule = schedule;
            draft.runAt = time.instant();
            change.accept(draft, i);
        });
        await(() -> db.tasks().stream().allMatch(task -> task.state().lease().holder() != null));
    }

    /** Adds tasks in one transaction, one-offs unless they are changed, and does not wait for a node to take them. */
    void enqueue(int count, ObjIntConsumer<Draft> change) {
        commit(user -> {
            for (int i = 0; i < count; i++) {
                Draft job = new Draft(null, "job", null);
                change.accept(job, i);
                user.insert(job);
            }
        });
    }

    void commit(Consumer<MemoryUser> work) {
        MemoryUser user = db.user();
        work.accept(user);
        user.transaction().commit();
    }

    void command(String action, String node) {
        commit(user -> user.command(action, node, null, null, null, null));
    }

    /** Of the latest command. */
    CommandRow.Progress progress() {
        return db.command(db.commands().size()).progress();
    }

    Map<String, Long> held() {
        Survey survey = db.survey();
        Map<String, Long> held = new TreeMap<>();
        survey.nodes().forEach(node -> held.put(node.name(), survey.held(node.incarnation())));
        return held;
    }

    void pass(double seconds) {
        time.runUntil(time.now() + (long) (seconds * Timeline.SECOND));
    }

    /** Fails after a minute. */
    void await(BooleanSupplier condition) {
        for (int looks = 0; !condition.getAsBoolean(); looks++) {
            assertThat(looks).as(() -> "looks at " + held() + db.commands()).isLessThan(1200);
            pass(0.05);
        }
    }

    private final class Member implements NodeObserver {
        final Node node;
        final Map<Loop, Long> wakeAt = new EnumMap<>(Loop.class);
        boolean killed;
        long stalledUntil;

        Member(String name) {
            node = new Node(
                    new NodeConfig(
                            name,
                            true,
                            null,
                            capacity,
                            threads,
                            Set.of(),
                            handlers.stream().collect(Collectors.toMap(each -> each, each -> handler)),
                            limits,
                            null,
                            Duration.ofSeconds(25),
                            Duration.ofMillis(100),
                            budget,
                            Map.of(),
                            Set.of()),
                    new Environment(
                            time::now,
                            random.split(),
                            () -> db.session(name, wire),
                            this::run,
                            (key, checks) -> after(0, checks),
                            (window, backlog) -> window.add(pressure.applyAsDouble(name)),
                            this,
                            loop -> wake(loop, 0)));
            for (Loop loop : Loop.values()) {
                wake(loop, 0);
            }
        }

        private void after(long nanos, Runnable action) {
            time.after(nanos, () -> {
                if (!killed && !node.ended().isDone()) {
                    action.run();
                }
            });
        }

        /** A step takes no time here, so a pause of at least a millisecond lets the other nodes in between. */
        private void wake(Loop loop, long nanos) {
            long at = time.now() + Math.max(Timeline.MILLI, Math.min(nanos, 3600 * Timeline.SECOND));
            if (at < wakeAt.getOrDefault(loop, Long.MAX_VALUE)) {
                wakeAt.put(loop, at);
                after(at - time.now(), () -> {
                    if (wakeAt.remove(loop, at)) {
                        wake(loop, stepping.contains(loop) ? 0 : step(loop));
                    }
                });
            }
        }

        private long step(Loop loop) {
            if (loop == Loop.WORK && time.now() < stalledUntil) {
                return stalledUntil - time.now();
            }
            stepping.push(loop);
            try {
                return node.step(loop);
            } finally {
                stepping.pop();
            }
        }

        private HandlerRunner.Control run(Execution execution) {
            beforeRun.accept(execution.definition());
            after(0, () -> {
                long millis = execution.begin()
                        ? runMillis.applyAsLong(execution.run().taskId())
                        : 0;
                after(millis * Timeline.MILLI, () -> {
                    execution.note(notes.apply(execution.run()));
                    execution.end(true, null);
                });
            });
            return new HandlerRunner.Control() {
                @Override
                public void signal() {}

                @Override
                public void interrupt() {}
            };
        }

        @Override
        public void run(RunRow run, boolean again) {
            ended.add(run);
        }

        @Override
        public void event(Event event) {}
    }
}
