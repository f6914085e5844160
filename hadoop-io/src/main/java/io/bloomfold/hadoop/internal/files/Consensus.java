package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Makes all writers of a file agree on its text, by Paxos. It needs no conditional create, no lock
 * and no clock, so a writer may be killed or pause anywhere.
 *
 * <p>A writer announces a claim to a round. It then announces a proposal: the text of the latest
 * proposal that it saw, or else its own. If either list has another claim to this round or a later
 * one, it starts again. Otherwise the text is decided.
 *
 * <p>Once a text is decided, each later proposal has it. Say A decides round 0. Its last list had
 * no claim to round 1, so B's claim came later, and B's first list has A's proposal. B proposes
 * that text too. So it does no harm if A wakes up and writes the file again.
 */
record Consensus(Announcements files) {
  private static final String PROPOSAL = ".proposal";

  /** A round and a writer. A proposal has its length too, since it may be seen half written. */
  private static final Pattern NAME =
      Pattern.compile(".*-round(\\d{1,9})-[^.]*\\.(?:claim|(\\d+)\\.proposal)");

  /** A file that holds the decided text. */
  record Proposal(Path file, String text) {}

  /** Returns whether a file is a proposal, which may have been decided. */
  boolean isProposal(String name) {
    return name.startsWith(files.prefix().getName()) && name.endsWith(PROPOSAL);
  }

  /**
   * Returns the decision, unless nobody has proposed a text. It is void once announcements have
   * been deleted.
   *
   * @param own the text to propose, if any
   */
  Optional<Proposal> decide(@Nullable String own) throws IOException {
    UUID writer = UUID.randomUUID();
    for (int round = 0, attempt = 0; ; attempt++) {
      Path name = files.prefix().suffix("round" + round + "-" + writer);
      List<FileStatus> seen = files.announce(name.suffix(".claim"), "");
      if (lastRoundOfOthers(seen, writer) < round) {
        String text = latestProposal(seen).orElse(own);
        if (text == null) {
          return Optional.empty();
        }
        Path proposal = name.suffix("." + text.getBytes(UTF_8).length + PROPOSAL);
        seen = files.announce(proposal, text);
        if (lastRoundOfOthers(seen, writer) < round) {
          return Optional.of(new Proposal(proposal, text));
        }
      }
      round = lastRoundOfOthers(seen, writer) + 1;
      Announcements.backOff(attempt);
    }
  }

  private static int lastRoundOfOthers(List<FileStatus> seen, UUID writer) {
    return seen.stream()
        .map(file -> NAME.matcher(file.getPath().getName()))
        .filter(name -> name.matches() && !name.group().contains(writer.toString()))
        .mapToInt(name -> Integer.parseInt(name.group(1)))
        .max()
        .orElse(-1);
  }

  private Optional<String> latestProposal(List<FileStatus> seen) throws IOException {
    Path latest = null;
    int round = -1;
    for (FileStatus file : seen) {
      Matcher name = NAME.matcher(file.getPath().getName());
      if (name.matches()
          && Long.toString(file.getLen()).equals(name.group(2))
          && Integer.parseInt(name.group(1)) > round) {
        latest = file.getPath();
        round = Integer.parseInt(name.group(1));
      }
    }
    String text = latest == null ? "" : Disk.readText(files.system(), latest);
    return text.isEmpty() ? Optional.empty() : Optional.of(text);
  }
}
