package dev.baton.model;

/** A row of {@code baton_tasks}. */
public record TaskRow(TaskState state, Definition definition) {
    public long id() {
        return state.id();
    }

    public TaskRow with(TaskState other) {
        return new TaskRow(other, definition);
    }

    public TaskRow withPayload(String payload) {
        return new TaskRow(state, definition.withPayload(payload));
    }
}
