// A vector in memory that the GPU reads and writes directly, so that += copies nothing.
// Build it with: g++ vector.cpp $(pkg-config --cflags --libs eigmux)
#include <eigmux.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>

class Vector
{
  public:
    Vector(size_t size, double value)
        : size_(size), data_(static_cast<double *>(eigmux_alloc(size * sizeof value)), eigmux_free)
    {
        if (!data_)
            throw std::runtime_error(eigmux_last_error());
        std::fill(begin(), end(), value);
    }

    Vector &operator+=(const Vector &other)
    {
        if (other.size_ != size_)
            throw std::invalid_argument("the vectors differ in size");
        if (eigmux_dadd(nullptr, size_, begin(), other.begin(), begin()) != 0)
            throw std::runtime_error(eigmux_last_error());
        return *this;
    }

    double *begin() const
    {
        return data_.get();
    }

    double *end() const
    {
        return data_.get() + size_;
    }

  private:
    size_t size_;
    std::unique_ptr<double, decltype(&eigmux_free)> data_;
};

int main()
try {
    const long size = 1000000;
    Vector x(size, 1.5), y(size, 2.25);
    x += y;
    const long right = std::count(x.begin(), x.end(), 3.75);
    std::cout << right << " of " << size << " sums are right (route " << eigmux_last_route()
              << ")\n";
    return right == size ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
