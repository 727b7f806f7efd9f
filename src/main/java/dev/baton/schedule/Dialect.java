package dev.baton.schedule;

/** The ways in which cron expressions are read. */
enum Dialect {
    /** Sunday is 0 or 7, and either of two restricted day fields is enough. */
    VIXIE,
    /** Sunday is 1, ranges wrap around, and only one day field may be restricted. */
    QUARTZ,
    /** Sunday is 0 or 7 but the week starts on Monday, and both day fields must match. */
    SPRING
}
