package io.bloomfold;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;

/** Stands for any filter in Java serialization. Its name is stored in streams, so it is fixed. */
final class SerializedFilter implements Serializable {
  private static final long serialVersionUID = 1;

  private transient Filter filter;

  SerializedFilter(Filter filter) {
    this.filter = filter;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    filter.writeTo(out);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    filter = Filter.readFrom(in);
  }

  private Object readResolve() {
    return filter;
  }
}
