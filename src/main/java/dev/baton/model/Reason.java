package dev.baton.model;

/** Why a task is marked, or why it changed hands. */
public enum Reason {
    BALANCE,
    PIN,
    DRAIN,
    COMMAND,
    /** The first deal of a new shard. */
    SHARD,
    /** A new row waits until the run of the row that it replaced has ended. */
    REPLACED,
    /** Its holder stopped. */
    STOP,
    /** Its holder may no longer run it. */
    UNFIT,
    /** Its holder died. */
    FAILOVER,
    /** The lease on its row ran out. */
    STALE
}
