/** Faults on real processes and real servers, judged from what the handlers wrote outside Baton's tables. */
package dev.baton.chaos;
