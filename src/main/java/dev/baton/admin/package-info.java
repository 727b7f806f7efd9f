/** Queries and commands that every way in shares. */
@NullMarked
package dev.baton.admin;

import org.jspecify.annotations.NullMarked;
