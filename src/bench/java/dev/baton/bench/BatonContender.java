package dev.baton.bench;

import dev.baton.Baton;
import dev.baton.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Baton on its default settings, whatever the trial. */
final class BatonContender implements Contender {
    @Override
    public String name() {
        return "Baton";
    }

    @Override
    public int expectedRate() {
        return 10_000;
    }

    @Override
    public void createTables(Schema schema) {
        Baton.builder(schema.pool(4)).client().close();
    }

    @Override
    public AutoCloseable start(Schema schema, String node, Tuning tuning) {
        return Baton.builder(schema.pool(4))
                .name(node)
                .handler("probe", run -> Probe.ran(run.scheduledAt()))
                .start();
    }

    @Override
    public void addOneOffs(Schema schema, int count) {
        add(schema, Collections.nCopies(count, Task.once("probe")));
    }

    @Override
    public void addRecurring(Schema schema, int count, Duration period, Instant first) {
        add(
                schema,
                IntStream.range(0, count)
                        .mapToObj(i -> Task.every("task-" + i, "probe", period)
                                .runAt(Contender.phase(first, period, i, count)))
                        .toList());
    }

    private static void add(Schema schema, List<Task> tasks) {
        try (Baton client = Baton.builder(schema.pool(1)).client()) {
            client.tasks().enqueue(tasks);
        }
    }
}
