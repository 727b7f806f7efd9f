/** Nodes as real processes, on default settings, and faults that take too long for the other tests. */
package dev.baton.process;
