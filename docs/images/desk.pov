// A desk, for the screenshot. Day picks the light, the camera and the clutter; Thing adds one object.
#version 3.7;
global_settings { assumed_gamma 1 }
#declare Dice = seed(Day * 7919 + 13);
#macro Roll(Least, Most) (Least + (Most - Least) * rand(Dice)) #end
#declare Warm = Roll(0, 1);
#default { finish { ambient 0.2 diffuse 0.72 } }
#macro Paint(Colour, Shine) texture { pigment { srgb Colour } finish { specular Shine roughness 0.02 reflection Shine / 12 } } #end
#macro Slab(Size) superellipsoid { <0.12, 0.08> scale Size / 2 translate y * Size.y / 2 } #end

camera { location <Roll(-6, 6), Roll(47, 51), Roll(-62, -57)> right x * 4 / 3 angle 66 look_at <Roll(-3, 3), 4, 6> }
light_source { <Roll(-130, -60), 130, Roll(-80, -20)> rgb <1.05, 1.02 - 0.16 * Warm, 1.02 - 0.4 * Warm> * Roll(0.9, 1.15)
  area_light x * 40, z * 40, 4, 4 adaptive 0 jitter }
light_source { <60, 70, -110> rgb <0.27, 0.29, 0.34> shadowless }

plane { z, 42 pigment { srgb <0.78, 0.82, 0.8> } normal { granite 0.06 scale 3 } }
plane { y, -70 pigment { srgb 0.3 } }
box { <-90, -3, -42>, <90, 0, 42>
  pigment { wood turbulence 0.09 rotate <0, 88, 2> scale <30, 2.4, 2.4> translate y * 9
    color_map { [0 srgb <0.8, 0.63, 0.44>] [0.7 srgb <0.76, 0.57, 0.38>] [1 srgb <0.68, 0.49, 0.31>] } }
  finish { specular 0.1 reflection 0.03 } }

union { // laptop
  object { Slab(<33, 1.2, 23>) Paint(<0.7, 0.72, 0.75>, 0.3) }
  #for (Row, 0, 4) #for (Key, 0, 12)
    box { <-1, 0, -0.9>, <1, 1.35, 0.9> translate <Key * 2.3 - 13.8, 0, Row * 2.1> Paint(<0.16, 0.17, 0.19>, 0.1) }
  #end #end
  box { <-5.5, 0, -10>, <5.5, 1.23, -3> Paint(<0.62, 0.64, 0.68>, 0.2) }
  union {
    box { <-16.5, 0, 0>, <16.5, 22, 0.6> Paint(<0.1, 0.1, 0.12>, 0.2) }
    box { <-15.5, 1.3, -0.05>, <15.5, 21, 0> pigment { srgb <0.16, 0.2, 0.29> } finish { emission 0.7 } }
    #for (Line, 0, 11)
      box { <-14 + mod(Line * 5, 3) * 1.5, 19 - Line * 1.45, -0.1>, <mod(Line * 37, 17) - 6, 19.55 - Line * 1.45, 0>
        pigment { srgb <0.5 + mod(Line, 3) * 0.2, 0.75, 0.95 - mod(Line, 4) * 0.14> } finish { emission 0.5 } }
    #end
    rotate x * 18 translate <0, 1, 11.3> }
  rotate y * Roll(-3, 3) translate <-2, 0, 10> }

union { // books
  #declare Covers = array[3] { <0.2, 0.33, 0.45>, <0.85, 0.8, 0.68>, <0.3, 0.42, 0.33> };
  #for (Book, 0, 2) union {
    difference { box { <-11, 0, -8>, <11, 3, 8> } box { <-10.6, 0.3, -9>, <12, 2.7, 9> } Paint(Covers[Book], 0.1) }
    box { <-10.6, 0.3, -7.6>, <10.6, 2.7, 7.6> Paint(<0.95, 0.93, 0.86>, 0) }
    rotate y * (Book * 9 - 14) translate y * 3 * Book } #end
  translate <38, 0, 27> }

union { // plant
  cone { 0, 5, y * 11, 6.8 Paint(<0.93, 0.92, 0.88>, 0.3) }
  cylinder { y, y * 11.05, 6.1 Paint(<0.22, 0.16, 0.11>, 0) }
  #for (Leaf, 0, 33)
    sphere { y, 1 scale <1.5, 8.5 - Leaf / 11, 0.25> rotate x * (8 + Leaf * 1.8) rotate y * Leaf * 137.5 translate y * 10.5
      Paint(<0.2 + mod(Leaf, 3) * 0.05, 0.46 + mod(Leaf, 4) * 0.03, 0.25>, 0.25) }
  #end
  translate <-38, 0, 27> }

union { // notebook and pencil
  box { <-8, 0, -11>, <8, 0.8, 11> Paint(<0.97, 0.96, 0.92>, 0) }
  #for (Line, 0, 12)
    box { <-6, 0, Line * 1.5 - 9.5>, <7, 0.81, Line * 1.5 - 9.4> Paint(<0.55, 0.65, 0.8>, 0) }
    torus { 0.8, 0.12 rotate x * 90 translate <-7.8, 0.7, Line * 1.6 - 9.6> Paint(<0.2, 0.2, 0.2>, 0.5) }
  #end
  cylinder { <1, 1.2, -8>, <5, 1.2, 7>, 0.42 Paint(<0.2, 0.25, 0.3>, 0.3) }
  rotate y * Roll(-16, -8) translate <-31, 0, -6> }

union { // where a passing thing stands
  #switch (Thing)
  #case (1) // red mug
    difference { cylinder { 0, y * 9.5, 4.3 } cylinder { y, y * 10, 3.85 Paint(<0.97, 0.95, 0.9>, 0.4) } Paint(<0.85, 0.12, 0.1>, 0.7) }
    torus { 4.07, 0.25 translate y * 9.5 Paint(<0.97, 0.95, 0.9>, 0.5) }
    cylinder { y, y * 7.6, 3.86 Paint(<0.25, 0.13, 0.06>, 0.6) }
    intersection { torus { 2.7, 0.6 rotate x * 90 } plane { -x, 0.3 } translate <4.4, 4.9, 0> Paint(<0.85, 0.12, 0.1>, 0.7) }
  #break
  #case (2) // apple
    sphere { y * 3.6, 4 scale <1, 0.92, 1> Paint(<0.6, 0.75, 0.2>, 0.5) }
    cylinder { y * 6, <0.5, 8.6, 0>, 0.2 Paint(<0.3, 0.2, 0.1>, 0) }
  #break
  #case (3) // phone
    object { Slab(<7.2, 0.9, 14.5>) Paint(<0.07, 0.07, 0.09>, 0.9) }
  #break
  #end
  sphere { -y, 0.1 }
  rotate y * Roll(-25, 35) translate <Roll(19, 31), 0, Roll(-13, 5)> }
