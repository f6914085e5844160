package io.bloomfold.benchmarks.kernels;

import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** A filter given by its calls. Each has one target in a contender's JVM, so the JIT inlines it. */
final class CalledSubject extends Subject {
  private final LongSupplier bits;
  private final LongConsumer addLong;
  private final LongPredicate testLong;
  private LongConsumer removeLong = super::remove;
  private Consumer<String> addString = super::add;
  private Predicate<String> testString = super::test;
  private Consumer<byte[]> addBytes = super::add;
  private Predicate<byte[]> testBytes = super::test;

  CalledSubject(LongSupplier bits, LongConsumer add, LongPredicate test) {
    this.bits = bits;
    addLong = add;
    testLong = test;
  }

  CalledSubject strings(Consumer<String> add, Predicate<String> test) {
    addString = add;
    testString = test;
    return this;
  }

  CalledSubject bytes(Consumer<byte[]> add, Predicate<byte[]> test) {
    addBytes = add;
    testBytes = test;
    return this;
  }

  CalledSubject removing(LongConsumer remove) {
    removeLong = remove;
    return this;
  }

  @Override
  long sizeInBits() {
    return bits.getAsLong();
  }

  @Override
  void add(long key) {
    addLong.accept(key);
  }

  @Override
  void add(String key) {
    addString.accept(key);
  }

  @Override
  void add(byte[] key) {
    addBytes.accept(key);
  }

  @Override
  boolean test(long key) {
    return testLong.test(key);
  }

  @Override
  boolean test(String key) {
    return testString.test(key);
  }

  @Override
  boolean test(byte[] key) {
    return testBytes.test(key);
  }

  @Override
  void remove(long key) {
    removeLong.accept(key);
  }
}
