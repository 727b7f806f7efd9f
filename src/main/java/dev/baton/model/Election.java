package dev.baton.model;

/** How the coordinator is chosen. */
public enum Election {
    SCORE,
    MEAN_COUNT,
    /** Mean-count with the ranks 1..n in place of the node numbers. */
    MEAN_RANK
}
