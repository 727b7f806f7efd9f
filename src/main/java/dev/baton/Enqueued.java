package dev.baton;

/**
 * What became of a task that was enqueued.
 *
 * @param id of the new row, or of the one that had the name already; of shard 0 if there are several
 * @param duplicate whether nothing was added, because the name was taken; the row that has it is left as it was
 */
public record Enqueued(long id, boolean duplicate) {}
