/** All SQL. What a node needs sits behind interfaces, so that a simulator can stand in for MySQL. */
@NullMarked
package dev.baton.store;

import org.jspecify.annotations.NullMarked;
