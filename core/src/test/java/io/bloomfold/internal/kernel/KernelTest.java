package io.bloomfold.internal.kernel;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class KernelTest {
  private static final Kernel SCALAR = new ScalarKernel();
  private static final Kernel VECTOR = new VectorKernel();

  @Property(seed = "1")
  void bothKernelsSetExactlyTheBitsOfTheLayout(@ForAll @Size(6) long[] words, @ForAll int hash) {
    BitSet expected = BitSet.valueOf(words);
    for (int lane = 0; lane < Block.LANES; lane++) {
      expected.set(Long.SIZE + Block.bit(hash, lane));
    }
    boolean present = expected.equals(BitSet.valueOf(words));
    for (Kernel kernel : List.of(SCALAR, VECTOR)) {
      long[] copy = words.clone();
      assertThat(kernel.test(copy, 1, hash)).isEqualTo(present);
      assertThat(kernel.set(copy, 1, hash)).isEqualTo(!present);
      assertThat(BitSet.valueOf(copy)).isEqualTo(expected);
      assertThat(kernel.test(copy, 1, hash)).isTrue();
    }
  }

  @Test
  void compiledKernelsCountAlike() {
    SplittableRandom random = new SplittableRandom(3);
    long[][] planes = new long[2][16_000];
    long[][] present = new long[2][4000];
    int disagreements = 0;
    for (int i = 0; i < 2_000_000; i++) {
      int block = random.nextInt(1000);
      int hash = random.nextInt(200) * 0x9e3779b9;
      long down = random.nextBoolean() ? 0 : -1;
      boolean known = SCALAR.count(planes[0], 16 * block, present[0], 4 * block, hash, down);
      disagreements +=
          known == VECTOR.count(planes[1], 16 * block, present[1], 4 * block, hash, down) ? 0 : 1;
    }
    assertThat(disagreements).isZero();
    assertThat(planes[1]).isEqualTo(planes[0]);
    assertThat(present[1]).isEqualTo(present[0]).isNotEqualTo(new long[4000]);
  }

  /** Enough calls that the JIT compiles both kernels, since compiled vector code is other code. */
  @Test
  void compiledKernelsAgree() {
    SplittableRandom random = new SplittableRandom(2);
    long[] scalar = new long[4000];
    long[] vector = new long[4000];
    int disagreements = 0;
    for (int round = 0; round < 60; round++) {
      Arrays.fill(scalar, 0);
      Arrays.fill(vector, 0);
      for (int i = 0; i < 80_000; i++) {
        int at = 4 * random.nextInt(1000);
        int hash = random.nextInt();
        disagreements += SCALAR.test(scalar, at, hash) == VECTOR.test(vector, at, hash) ? 0 : 1;
        disagreements += SCALAR.set(scalar, at, hash) == VECTOR.set(vector, at, hash) ? 0 : 1;
      }
      assertThat(vector).isEqualTo(scalar);
    }
    assertThat(disagreements).isZero();
  }

  @Test
  void onlyC2OnALittleEndianCpuGetsTheVectorKernel() {
    String best = VectorOps.fitTheCpu() ? "vector" : "scalar";
    assertThat(Kernels.choose("auto", () -> true, LITTLE_ENDIAN)).hasToString(best);
    assertThat(Kernels.choose("auto", () -> true, BIG_ENDIAN)).hasToString("scalar");
    assertThat(Kernels.choose("auto", () -> false, LITTLE_ENDIAN)).hasToString("scalar");
    assertThatIllegalStateException()
        .isThrownBy(() -> Kernels.choose("vector", () -> true, BIG_ENDIAN))
        .withMessageContaining("little-endian");
  }

  @Test
  void theRequestedKernelIsActive() {
    String wanted = System.getProperty("bloomfold.kernel", "auto");
    String best = VectorOps.fitTheCpu() ? "vector" : "scalar";
    assertThat(Kernels.ACTIVE).hasToString(wanted.equals("auto") ? best : wanted);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Kernels.choose("fast"))
        .withMessageContaining("fast");
  }
}
