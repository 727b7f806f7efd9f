package dev.baton;

/** What {@link Tasks#put} did. */
public enum PutResult {
    /** There was no task of that name, and now there is. */
    CREATED,
    /** The stored task differed, and now it does not. */
    UPDATED,
    /** The stored task was the same. Nothing was written. */
    UNCHANGED,
    /** The stored task has a higher revision. Nothing was written. */
    OUTDATED
}
