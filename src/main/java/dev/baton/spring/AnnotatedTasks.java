package dev.baton.spring;

import dev.baton.Handler;
import dev.baton.Task;
import dev.baton.model.Words;
import dev.baton.schedule.Durations;
import dev.baton.schedule.Schedule;
import dev.baton.schedule.Zones;
import java.time.Instant;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads {@link BatonTask} annotations. A bad value throws an IllegalArgumentException that names its attribute. */
record AnnotatedTasks(
        UnaryOperator<String> placeholders, @Nullable Long revision) {
    String name(BatonTask given, String handlerName) {
        String name = placeholders.apply(given.name()).strip();
        return name.isEmpty() ? handlerName : name;
    }

    Task task(BatonTask given, String handlerName, Handler handler) {
        String schedule = placeholders.apply(given.schedule());
        if (Schedule.parse(schedule, placeholders.apply(given.zone()), Instant.EPOCH) instanceof Schedule.Once) {
            throw new IllegalArgumentException(
                    "schedule: '" + schedule + "' makes a one-off, which would run again at every start; enqueue it");
        }
        String payload = placeholders.apply(given.payload());
        handler.check(payload);
        Task task =
                Task.of(name(given, handlerName), handlerName, schedule).payload(payload.isEmpty() ? null : payload);
        task = revision == null ? task : task.revision(revision);
        task = with(task, "zone", given.zone(), (t, text) -> t.zone(Zones.parse(text)));
        task = with(
                task,
                "misfire",
                given.misfire(),
                (t, text) -> t.misfire(Words.parse("misfire", text, Task.Misfire.class)));
        task = with(
                task,
                "delivery",
                given.delivery(),
                (t, text) -> t.delivery(Words.parse("delivery", text, Task.Delivery.class)));
        task = with(task, "maxAttempts", given.maxAttempts(), (t, text) -> t.maxAttempts(Integer.parseInt(text)));
        task = with(task, "timeout", given.timeout(), (t, text) -> t.timeout(Durations.parse(text)));
        task = with(task, "grace", given.grace(), (t, text) -> t.grace(Durations.parse(text)));
        task = with(task, "priority", given.priority(), (t, text) -> t.priority(Integer.parseInt(text)));
        task = with(task, "weight", given.weight(), (t, text) -> t.weight(Integer.parseInt(text)));
        task = with(task, "tag", given.tag(), Task::tag);
        task = with(task, "pin", given.pin(), Task::pin);
        task = with(task, "shards", given.shards(), (t, text) -> t.shards(Integer.parseInt(text)));
        return with(task, "revision", given.revision(), (t, text) -> t.revision(Long.parseLong(text)));
    }

    private Task with(Task task, String attribute, String given, BiFunction<Task, String, Task> change) {
        String text = placeholders.apply(given).strip();
        try {
            return text.isEmpty() ? task : change.apply(task, text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(attribute + ": '" + text + "' is not a whole number", e);
        } catch (IllegalArgumentException e) {
            String why = String.valueOf(e.getMessage());
            throw why.startsWith(attribute) ? e : new IllegalArgumentException(attribute + ": " + why, e);
        }
    }
}
